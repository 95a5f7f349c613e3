"""An ONNX model that can be sent to other processes, as ONNX Runtime's own sessions can't."""

from onnxruntime import InferenceSession


class OnnxSession(InferenceSession):  # type: ignore[misc]
    def __init__(self, content: bytes) -> None:
        super().__init__(content, providers=["CPUExecutionProvider"])
        self._content = content

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return OnnxSession, (self._content,)

// Runs in a notebook's page. Only the browser can tell which address reaches the kernel's machine.
// oxlint-disable-next-line no-unused-vars -- notebook.py appends the call
async function showDashboard({ name, origin, port, key, height, proxies }) {
  const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const pageAt = (root) => `${root.replace(/\/$/, "")}/${key}/`;

  // An image may come from any origin, and it loads only if this very server answers.
  const answers = (page) =>
    new Promise((resolve) => {
      const src = `${page}assets/icon.svg?${Math.random()}`;
      element("img", { onload: () => resolve(true), onerror: () => resolve(false), src });
      setTimeout(resolve, 10000, false);
    });

  async function findPage() {
    if (window.google?.colab?.kernel) return pageAt(await window.google.colab.kernel.proxyPort(port));
    const config = document.getElementById("jupyter-config-data");
    const base = config ? JSON.parse(config.textContent).baseUrl : document.body.dataset.baseUrl;
    const proxied = [...(base ? [`${base}proxy/${port}`] : []), ...proxies];
    const isLocal = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
    for (const root of new Set(isLocal ? [origin, ...proxied] : [...proxied, origin])) {
      if (await answers(pageAt(root))) return pageAt(root);
    }
    return null;
  }

  // A notebook may run this script before it attaches the output.
  let cell;
  while (!(cell = document.getElementById(name))) await pause(0.25);
  cell.textContent = "Opening Paribus…";
  for (let tries = 1; tries <= 20; tries++) {
    const src = await findPage();
    if (src) {
      const style = `width: 100%; height: ${height}px; border: 0`;
      return cell.replaceChildren(element("iframe", { src, style, title: "Paribus", allow: "clipboard-write" }));
    }
    cell.replaceChildren(
      `This browser can't reach Paribus on the kernel's port ${port}. If the kernel was restarted, run the cell again. `,
      "On a remote Jupyter, install jupyter-server-proxy where Jupyter runs. ",
      `In VS Code, forward port ${port} in the Ports view, or `,
      element("a", { href: pageAt(origin), target: "_blank", textContent: "open Paribus in a browser" }),
      ".",
    );
    await pause(tries);
  }
}

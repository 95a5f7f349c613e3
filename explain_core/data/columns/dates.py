"""Columns of dates and of durations. Both are coded in days."""

from datetime import date, timedelta, tzinfo
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype, is_object_dtype

from paribus.explain_core.data.columns.base import Column
from paribus.explain_core.utils.arrays import Floats
from paribus.explain_core.utils.caching import lazy

_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64(0, "s")
#: The whole days that nanoseconds can count, either way, and the days of the years 1 to 9999.
_NANOSECOND_DAYS = (-106_751.0, 106_751.0)
_CALENDAR_DAYS = (-719_162.0, 2_932_896.0)


def _durations(days: Floats, limits: tuple[float, float]) -> Any:
    """Rounding must not take a value such as `Timestamp.max` past what its dtype can hold."""
    return np.round(np.clip(days, *limits) * 86_400_000).astype("timedelta64[ms]")


class DateColumn(Column):
    kind = "date"

    @lazy
    def _zone(self) -> tzinfo | None:
        return getattr(self.values.dropna().iloc[0], "tzinfo", None) if self.values.count() else None

    @lazy
    def _unit(self) -> str:
        return self._moments(self.values.dropna().iloc[:1]).unit

    def encode(self, values: pd.Series) -> Floats:
        return np.asarray((self._wall_clock(values).to_numpy() - _EPOCH) / _DAY, dtype=float)

    def decode(self, codes: Floats) -> pd.Series:
        limits = _NANOSECOND_DAYS if self._unit == "ns" else _CALENDAR_DAYS
        return self._convert(pd.Series(_EPOCH + _durations(codes, limits)))

    def _convert(self, values: pd.Series) -> pd.Series:
        moments = pd.Series(self._in_zone(self._moments(values)), index=values.index)
        if not is_object_dtype(self.dtype):
            return moments.astype(self.dtype)
        return self._as_objects(moments.dt.date if infer_dtype(self.values) == "date" else moments)

    def _wall_clock(self, values: pd.Series) -> pd.DatetimeIndex:
        return self._in_zone(self._moments(values)).tz_localize(None)

    def _moments(self, values: pd.Series) -> pd.DatetimeIndex:
        if values.dtype.kind == "M":
            return pd.DatetimeIndex(values)
        if self._zone is None and infer_dtype(values) == "date":
            return pd.DatetimeIndex(values)
        which, distinct = values.factorize()
        return pd.DatetimeIndex([*map(self._moment, distinct), pd.NaT])[which]

    def _moment(self, value: Any) -> Any:
        """One value as a time in the column's zone. Text must be ISO 8601: 01/02/2024 is ambiguous."""
        if pd.isna(value):
            return pd.NaT
        readable = isinstance(value, str | date | np.datetime64)
        moment: Any = pd.to_datetime(value, format="ISO8601", errors="coerce") if readable else pd.NaT
        if pd.isna(moment):
            raise self._refuse(value, "dates such as 2024-01-31")
        return moment if moment.tzinfo is self._zone else self._in_zone(pd.DatetimeIndex([moment]))[0]

    def _in_zone(self, moments: pd.DatetimeIndex) -> pd.DatetimeIndex:
        if moments.tz is not None:
            return moments.tz_convert(self._zone)
        summer = np.ones(len(moments), dtype=bool)
        return moments.tz_localize(self._zone, ambiguous=summer, nonexistent="shift_forward")


class DurationColumn(Column):
    kind = "duration"

    def encode(self, values: pd.Series) -> Floats:
        return np.asarray(pd.TimedeltaIndex(values).to_numpy() / _DAY, dtype=float)

    def decode(self, codes: Floats) -> pd.Series:
        in_nanoseconds = pd.TimedeltaIndex(self.values.iloc[:1]).unit == "ns"
        return pd.Series(_durations(codes, _NANOSECOND_DAYS if in_nanoseconds else (-np.inf, np.inf))).astype(
            self.dtype
        )

    def _convert(self, values: pd.Series) -> pd.Series:
        durations = pd.Series([self._duration(value) for value in values], values.index, "timedelta64[ns]")
        return durations.astype(self.dtype)

    def _duration(self, value: Any) -> Any:
        # A bare number has no unit.
        has_unit = isinstance(value, timedelta | np.timedelta64) or not str(value).lstrip("-").isdigit()
        duration = pd.to_timedelta(value, errors="coerce") if has_unit else pd.NaT
        if pd.isna(duration) and not pd.isna(value):
            raise self._refuse(value, "durations such as '3 days 04:00:00'")
        return duration

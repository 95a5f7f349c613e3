"""A seeded study of the plausible marks, the scan, groups, the comparison and `depends_on`.

Run it with `python -m benchmarks.findings`. Name some studies to run only those.
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from scipy.special import expit

import paribus
from paribus import demos
from paribus.explain_core.whole_model.actual_vs_predicted import columns_off

Row = tuple[object, ...]
Outcome = Callable[[np.random.Generator, np.ndarray], np.ndarray]

#: For each kind of outcome: its mean as a function of a chance p, and a draw with a given mean.
OUTCOMES: dict[str, tuple[Callable[[np.ndarray], np.ndarray], Outcome]] = {
    "even noise": (lambda p: p, lambda rng, m: m + rng.normal(size=len(m))),
    "heavy tails": (lambda p: p, lambda rng, m: m + rng.standard_t(3, len(m))),
    "skewed": (lambda p: p, lambda rng, m: m + rng.lognormal(size=len(m)) - np.exp(0.5)),
    "binary": (lambda p: p, lambda rng, m: (rng.random(len(m)) < m).astype(int)),
    "rare events": (lambda p: p / 25, lambda rng, m: (rng.random(len(m)) < m).astype(int)),
    "counts": (lambda p: 3 * p, lambda rng, m: rng.poisson(m)),
    "proportional": (lambda p: np.exp(4 * p), lambda rng, m: rng.gamma(3, m / 3)),
    "mostly zero": (
        lambda p: p,
        lambda rng, m: m * (rng.random(len(m)) < 0.05) * rng.exponential(20, len(m)),
    ),
}
#: Rows that repeat or carry weights, each with the outcome that it starts from.
_SAMPLED = {"8 visits each": "even noise", "counts over an exposure": "counts", "binary, weighted": "binary"}
SHAPES: dict[str, Callable[[np.random.Generator, int], np.ndarray]] = {
    "uniform": lambda rng, rows: rng.random(rows),
    "normal": lambda rng, rows: rng.normal(size=rows),
    "lognormal": lambda rng, rows: rng.lognormal(0, 0.6, rows),
}


def shops(rng: np.random.Generator, rows: int, unrelated: int = 0) -> pd.DataFrame:
    names = [*"abcd", *(f"noise {place}" for place in range(unrelated))]
    return pd.DataFrame(rng.random((rows, len(names))), columns=names).assign(
        shop=rng.choice([*"vwxyz"], rows)
    )


def chance(rows: pd.DataFrame) -> np.ndarray:
    return expit(4 * rows["a"].to_numpy() - 2 * rows["b"].to_numpy() - 1.5)


def held_out(
    mean: Callable[[np.ndarray], np.ndarray], table: pd.DataFrame, y: np.ndarray
) -> paribus.Explainer:
    return paribus.Explainer(lambda rows: mean(chance(rows)), table, y, reference="held-out")


def own_values_marked(reference: pd.DataFrame, new: pd.DataFrame) -> float:
    explainer = paribus.Explainer(lambda rows: np.zeros(len(rows)), reference)
    marked = []
    for row in new.to_dict("records"):
        marks = explainer.plausible(row, grid={name: [value] for name, value in row.items()}).marks
        marked += [not one.plausible[0] for one in marks.values()]
    return float(np.mean(marked))


def twins(shape: str, rows: int, unrelated: int, tables: int = 10) -> tuple[float, float, float]:
    """The shares marked: of values far off the line, of new rows' own values, and of an unrelated column."""
    rng, far, own, other = np.random.default_rng(1), [], [], []
    for _ in range(tables):
        table, x = (
            shops(rng, rows + 30, unrelated).drop(columns=[*"bcd", "shop"]),
            SHAPES[shape](rng, rows + 30),
        )
        table = table.assign(x=x, y=x + 0.1 * x.std() * rng.normal(size=len(x)))
        explainer = paribus.Explainer(lambda rows: rows["x"], table[:rows])
        for row in table[rows:].to_dict("records"):
            marks = explainer.plausible(row, ["y", "a"]).marks
            values, marked = marks["y"].grid.codes, ~marks["y"].plausible
            far += marked[np.abs(values - row["x"]) > x.std()].tolist()
            own += marked[values == row["y"]].tolist()
            other += (~marks["a"].plausible).tolist()
    return float(np.mean(far)), float(np.mean(own)), float(np.mean(other))


class _Correct:
    """Reads the shops' columns and no other, as a fitted scikit-learn model would say of itself."""

    feature_names_in_ = np.array([*"abcd", "shop"], dtype=object)

    def __init__(self, mean: Callable[[np.ndarray], np.ndarray]) -> None:
        self.mean = mean

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self.mean(chance(rows))


def _sampled(
    rng: np.random.Generator, outcome: str, table: pd.DataFrame
) -> tuple[np.ndarray, dict[str, object]]:
    """Outcomes of a correct model, and what its explainer must be told of them."""
    mean, draw = OUTCOMES[_SAMPLED.get(outcome, outcome)]
    y, rows = draw(rng, mean(chance(table))), len(table)
    if outcome == "8 visits each":
        who = np.arange(rows) // 8
        lasting = table.columns.drop(["a", "c"])
        table[lasting] = table[lasting].iloc[8 * who].reset_index(drop=True)
        return draw(rng, mean(chance(table))) + rng.normal(0, 2, rows)[who], {"groups": who}
    if outcome == "counts over an exposure":
        years = rng.uniform(0.02, 1, rows)
        return rng.poisson(mean(chance(table)) * years), {"exposure": years}
    if outcome == "binary, weighted":
        return y, {"weights": rng.lognormal(0, 0.8, rows), "task": "classification"}
    return y, {"task": "classification"} if outcome in ("binary", "rare events") else {}


def false_groups(outcome: str, rows: int, unread: int, runs: int) -> list[float]:
    """The shares of a correct model's tables with a group that is clearly off, with a spot, and with either.

    Then the share of groups whose own 95% range misses 0. The unread columns have 2 to 50 levels, or numbers.
    """
    rng, found = np.random.default_rng(6), []
    model = _Correct(OUTCOMES[_SAMPLED.get(outcome, outcome)][0])
    for _ in range(runs):
        sizes = np.resize([2, 5, 0, 20, 50], unread)
        table = shops(rng, rows).assign(
            **{
                f"unread {place}": pd.Categorical(rng.integers(size, size=rows))
                if size
                else rng.normal(size=rows)
                for place, size in enumerate(sizes)
            }
        )
        y, told = _sampled(rng, outcome, table)
        explainer = paribus.Explainer(model, table, y, reference="held-out", **told)
        assert len(explainer.scan().unread_columns) == unread
        bands = explainer.actual_vs_predicted().frame()
        group, spot = (
            bool(columns_off(explainer.context)) or bands["clearly_off"].any(),
            bool(explainer.scan().spots),
        )
        found.append([group, spot, group or spot, bands.eval("low > 0 or high < 0").mean()])
    return np.mean(found, axis=0).tolist()


def false_spots(outcome: str, rows: int, runs: int = 200) -> tuple[float, float]:
    """The shares of a correct model's scans with any bias spot, and with any error spot."""
    rng, (mean, draw), kinds = np.random.default_rng(2), OUTCOMES[outcome], []
    for _ in range(runs):
        table = shops(rng, rows)
        kinds.append(
            {spot.kind for spot in held_out(mean, table, draw(rng, mean(chance(table)))).scan().spots}
        )
    return float(np.mean(["bias" in one for one in kinds])), float(np.mean(["error" in one for one in kinds]))


def found_spots(fault: str, rows: int, unrelated: int, runs: int = 40) -> float:
    """The share of scans whose first spot and the planted region share over half of the larger one."""
    rng, hits = np.random.default_rng(3), []
    for _ in range(runs):
        table = shops(rng, rows, unrelated)
        p, noise = chance(table), rng.normal(size=rows)
        planted = ((table["shop"] == "y") & (table["a"] < 0.4)).to_numpy()
        kind, y = {
            "shift of 0.5 sd": ("bias", p + noise + 0.5 * planted),
            "chance up 0.2": ("bias", (rng.random(rows) < p + 0.2 * planted).astype(int)),
            "noise doubled": ("error", p + noise * (1 + planted)),
        }[fault]
        first = [spot for spot in held_out(lambda p: p, table, y).scan().spots[:1] if spot.kind == kind]
        hits.append(any(2 * planted[spot.rows].sum() > max(len(spot.rows), planted.sum()) for spot in first))
    return float(np.mean(hits))


def winners(
    outcome: str, k: int | None, factors: tuple[float, ...], tables: int = 40, rows: int = 2000
) -> float:
    """The share of comparisons with a `best`, among models that are these multiples of the truth.

    Each table has 15 comparisons on k neighbours, or one on all rows.
    """
    rng, (mean, draw), named = np.random.default_rng(4), OUTCOMES[outcome], []
    for _ in range(tables):
        table = shops(rng, rows)
        y = draw(rng, mean(0.5 * chance(table)))
        models = [held_out(lambda p, by=by: by * mean(0.5 * p), table, y) for by in factors]
        asked = [(table.iloc[[row]], k) for row in range(15)] if k else [()]
        named += [paribus.compare(models, *where).best is not None for where in asked]
    return float(np.mean(named))


def partners(unrelated: int, rows: int = 100) -> list[float]:
    """How often `depends_on` names b for a × b, the shop for d × shop, and anything for c × a hidden one."""

    def model(rows: pd.DataFrame) -> pd.Series:
        hidden = np.sin(1e5 * rows["noise 0"])
        return rows["a"] * rows["b"] + rows["d"] * rows["shop"].isin([*"vw"]) + rows["c"] * hidden

    explainer = paribus.Explainer(model, shops(np.random.default_rng(5), 2000, unrelated))
    found = []
    for row in range(rows):
        stability = explainer.diagnose(explainer.row(row), variables=[*"acd"]).stability
        shop = stability.depends_on("d") == "shop" if stability.non_additivity("d") > 1e-9 else np.nan
        found.append([stability.depends_on("a") == "b", shop, stability.depends_on("c") is not None])
    return np.nanmean(found, axis=0).tolist()


def _demo_marks() -> Iterator[Row]:
    for name in demos.NAMES:
        table = demos.load(name).explainers[0].context.table.data.sample(frac=1, random_state=0)
        new = min(200, len(table) // 4)
        yield name, len(table) - new, own_values_marked(table[new:], table[:new])


def _show(title: str, header: str, rows: Iterator[Row]) -> None:
    print(f"\n### {title}\n\n| {header} |\n|{' --- |' * (header.count('|') + 1)}")
    for row in rows:
        cells = (f"{cell:.1%}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |".replace("nan%", "no such case"), flush=True)


def _scan_row(outcome: str) -> Row:
    (small_bias, small_error), (bias, error) = false_spots(outcome, 1000), false_spots(outcome, 5000)
    return outcome, small_bias, bias, small_error, error


def plausible() -> None:
    _show(
        "Two columns that move almost as one",
        "shape | rows | unrelated columns | far values marked | own values marked | unrelated values marked",
        (
            (shape, *size, *twins(shape, *size))
            for shape in SHAPES
            for size in [(400, 1), (400, 20), (5000, 20)]
        ),
    )
    _show("Held-out rows of the demos", "table | rows | own values marked", _demo_marks())


def scans() -> None:
    _show(
        "Scans of a correct model with any spot",
        "outcome | bias, 1,000 rows | bias, 5,000 | error, 1,000 | error, 5,000",
        map(_scan_row, OUTCOMES),
    )
    _show(
        "Scans that put a planted region first",
        "fault | 2,000 rows | 10,000 rows | 10,000, with 20 unrelated columns",
        (
            (fault, *(found_spots(fault, *size) for size in [(2000, 0), (10_000, 0), (10_000, 20)]))
            for fault in ("shift of 0.5 sd", "chance up 0.2", "noise doubled")
        ),
    )


def groups(runs: int = 200) -> None:
    _show(
        f"Of {runs} tables of 2,000 rows with a correct model, those with a false finding",
        "outcome | unread columns | a group clearly off | a weak spot | either | bands whose range misses 0",
        (
            (outcome, unread, *false_groups(outcome, 2000, unread, runs))
            for outcome in (*OUTCOMES, *_SAMPLED)
            for unread in (2, 20)
        ),
    )


def comparisons() -> None:
    tied, one_right = (0.5, 1.5), (1.0, 2.0)
    cases = [(20, tied), (50, tied), (200, tied), (None, tied, 200), (200, one_right), (None, one_right)]
    cases += [(200, (1.0, 4.0)), (None, one_right, 40, 20_000)]
    _show(
        "Comparisons that name a best model",
        "outcome | tied, k = 20 | tied, 50 | tied, 200 | tied, all | one is right, 200 | the same, all | "
        "the other 4 times too high, 200 | one is right, all of 20,000",
        ((outcome, *(winners(outcome, *case) for case in cases)) for outcome in OUTCOMES),
    )


def interactions() -> None:
    _show(
        "The variable behind curves that are not parallel",
        "unrelated columns | number found | level found | named where none shows",
        ((unrelated, *partners(unrelated)) for unrelated in (1, 20, 100)),
    )


def main(wanted: list[str]) -> None:
    studies = {study.__name__: study for study in (plausible, scans, groups, comparisons, interactions)}
    if unknown := set(wanted) - set(studies):
        sys.exit(f"There is no study {', '.join(unknown)}. Choose from {', '.join(studies)}.")
    for name in wanted or studies:
        studies[name]()


if __name__ == "__main__":
    main(sys.argv[1:])

import base64
import math
import pickle
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import oracle
import pytest
from ranks import TESTS, mpiexec

import efp

TRACER = TESTS.parent / "examples" / "tracer.py"
FIRST_FORMAT = """
gASVqwEAAAAAAACMA2VmcJSMBkJ1ZGdldJSTlCmBlH2UKIwGZm9ybWF0lEsBjAVuYW1lc5SMBG1hc3OUhZSMB3JlcG9ydHOUSwKM
CGJhc2VsaW5llH2UaAeMCGJ1aWx0aW5zlIwHZ2V0YXR0cpSTlGgAjAtBY2N1bXVsYXRvcpSTlIwKZnJvbV9ieXRlc5SGlFKUQxlF
RlABAAABAAACAAEAoN4F3JpcYwOjXvyvlIWUUpRzjAdzb3VyY2VzlH2UaAdoDmgQaBGGlFKUQxRFRlABAAABAAABAAIAAAAAxO51
mZSFlFKUc4wHaGlzdG9yeZRdlChoAIwMQnVkZ2V0UmVwb3J0lJOUKYGUSwFLAF2UaAcoR0RLGuTW4u9QRwAAAAAAAAAARwAAAAAA
AAAARwAAAAAAAAAAdJRdlChLAEsASwCHlEsASwBLAIeUSwBLAEsAh5Rlh5Rhh5RiaCEpgZRLAUsBXZRoByhHREsa5Nbi71BHQAQA
AAAAAABHQAAAAAAAAABHP+AAAAAAAAB0lF2UKEsASwBLAIeUSwBLAEsAh5RLAEsASwCHlGWHlGGHlGJldWIu
"""


def report_of(budget, **stocks):
    for name, stock in stocks.items():
        budget.measure(name, stock)
    return budget.report()


def exact(values, weights):
    return oracle.weighted_sum(values.tolist(), weights.tolist())[0]


def test_each_field_is_rounded_once_across_restarts():
    rng = np.random.default_rng(0)
    budget, wet = efp.Budget(["heat"]), rng.random(40) < 0.7
    volume, field = rng.random(40) * 1e18, 280 + rng.standard_normal(40)
    baseline, sources = exact(field[wet], volume[wet]), Fraction(0)
    for number in range(5):
        for part in slice(15), slice(15, None):
            budget.measure(
                "heat", np.where(wet, field, np.nan)[part], weights=volume[part], where=wet[part]
            )
        report = budget.report()
        total = exact(field[wet], volume[wet])
        expected = [total, total - baseline, sources, total - baseline - sources]
        assert list(report["heat"][:4]) == list(map(float, expected))
        assert report.number == number
        assert budget.history[number:] == [report]
        budget = pickle.loads(pickle.dumps(budget))
        flux = rng.standard_normal(40)
        field = field + flux
        budget.source("heat", np.ma.MaskedArray(flux, ~wet), weights=volume)
        sources += exact(flux[wet], volume[wet])
    assert report["heat"].drift != 0


def test_sources_count_from_the_baseline_on():
    budget = efp.Budget(["mass"])
    budget.source("mass", 5.0)
    assert report_of(budget, mass=7.0)["mass"][:4] == (7, 0, 0, 0)
    assert report_of(budget, mass=7.0)["mass"][:4] == (7, 0, 0, 0)


def test_the_table_names_what_is_poisoned_and_by_what():
    budget = efp.Budget(["mass", "heat", "salt"])
    report_of(budget, mass=1.0, heat=1.0, salt=-math.inf)
    budget.source("heat", math.inf)
    report = report_of(budget, mass=1.5, heat=[math.nan, math.nan, math.inf], salt=1.0)
    assert [entry.poison for entry in report.values()] == [(0, 0, 0), (2, 2, 0), (0, 0, 1)]
    heading, mass, heat, salt = str(report).splitlines()
    assert heading.split() == ["name", "total", "change", "sources", "drift", "poison"]
    assert list(map(float, mass.split()[1:])) == [1.5, 0.5, 0, 0.5]
    assert len(mass) == heading.index("drift") + len("drift")
    assert heat[heading.index("poison") :] == "2 NaN, 1 +inf in the stock; 1 +inf in the sources"
    assert salt[heading.index("poison") :] == "1 -inf in the baseline"


def test_names_stay_text():
    stocks = {"<b>&amp;": -1e-300, "a\nb\x1b[0m\u2028": 1.0, "塩分": 1.0}
    report = report_of(efp.Budget(stocks), **stocks)
    lines = str(report).splitlines()
    assert [len(line) - len(lines[0]) for line in lines] == [0, 0, 0, -2]  # two wide characters
    cells = [row[0].text for row in ElementTree.fromstring(report._repr_html_()).iter("tr")]
    assert cells == ["name", "<b>&amp;", r"a\nb\x1b[0m\u2028", "塩分"]


def test_errors_change_nothing():
    budget = efp.Budget(["mass", "heat"])
    budget.measure("mass", 1.0)
    with pytest.raises(KeyError, match="salt"):
        budget.source("salt", 1.0)
    with pytest.raises(TypeError, match="complex"):
        budget.measure("heat", 1j)
    with pytest.raises(ValueError, match="weights"):
        budget.measure("mass", np.ones(3), weights=np.ones(2))
    with pytest.raises(ValueError, match="heat"):
        budget.report()
    assert budget.history == []
    assert [entry.total for entry in report_of(budget, heat=[]).values()] == [1, 0]
    with pytest.raises(ValueError, match="mass"):
        report_of(budget, heat=1.0)


@pytest.mark.parametrize(
    ("names", "error"), [("mass", TypeError), ([1], TypeError), (["a", "a"], ValueError)]
)
def test_bad_names(names, error):
    with pytest.raises(error, match="name"):
        efp.Budget(names)


@pytest.mark.parametrize("contribute", [efp.Budget.measure, efp.Budget.source])
def test_pickling_refuses_to_lose_contributions(contribute):
    budget = efp.Budget(["mass"], comm=lambda: "a communicator does not pickle")
    assert pickle.loads(pickle.dumps(budget)).comm is None
    contribute(budget, "mass", 0.0)
    with pytest.raises(RuntimeError, match="not yet reported"):
        pickle.dumps(budget)


def test_a_budget_of_the_first_format_still_opens():
    """It had a baseline of 1e21 + 1, then a source of 2 and a stock of 1e21 + 3.5."""
    budget = pickle.loads(base64.b64decode(FIRST_FORMAT))
    report_of(budget, mass=[1e21, 4.0])
    assert [report["mass"].drift for report in budget.history] == [0, 0.5, 1]
    with pytest.raises(ValueError, match="newer"):
        budget.__setstate__({**budget.__getstate__(), "format": 2})


def test_mpi_tracer_prints_the_same_on_any_ranks_and_across_a_restart(tmp_path):
    def run(ranks, *options):
        script = f"""if True:
            import runpy
            from mpi4py import MPI
            assert MPI.COMM_WORLD.size == {ranks}
            runpy.run_path({str(TRACER)!r}, run_name="__main__")
        """
        return mpiexec(ranks, "-m", "mpi4py", "-c", script, *options).stdout

    expected = run(1, "--steps=20")
    total, change, sources, drift = map(float, expected.split()[-4:])
    assert 0 < abs(drift) < 1e-14 * total < sources == pytest.approx(change)
    for ranks in (2, 3, 4):
        assert run(ranks, "--steps=20") == expected
    restart = tmp_path / "restart.pickle"
    assert (
        run(3, "--steps=10", "--save", restart) + run(2, "--steps=10", "--load", restart)
        == expected
    )

import math

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lacunar.benchmarks.records import Record, read_scores, write_scores
from lacunar.core import LacunarError

names = st.text("=+-@'\",; 07aNAქ\t\n", max_size=5)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(names, names, names, st.floats(allow_nan=False)), max_size=4))
def test_any_names_and_values_read_back_exactly(tmp_path, rows):
    records = [Record(method, image, group, "psnr", "hole", value, "a=1") for method, image, group, value in rows]
    write_scores(tmp_path / "s.csv", records, overwrite=True)
    assert read_scores(tmp_path / "s.csv") == records


def test_the_file_has_the_published_columns_and_no_formula(tmp_path):
    write_scores(tmp_path / "s.csv", [Record("=m", "007", "", "psnr", "image", math.inf, "preset=rgb")])
    lines = (tmp_path / "s.csv").read_text().splitlines()
    assert lines == ["method,image,group,metric,region,value,settings", "'=m,007,,psnr,image,inf,preset=rgb"]


@pytest.mark.parametrize("text", ["a,b\n1,2\n", "method,image,group,metric,region,value,settings\nm,1,,psnr,ima"])
def test_another_or_a_cut_file_is_refused(tmp_path, text):
    (tmp_path / "s.csv").write_text(text)
    with pytest.raises(LacunarError, match="not a whole scores file"):
        read_scores(tmp_path / "s.csv")

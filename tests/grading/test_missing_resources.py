"""An answer that needs a missing module, or a data path from another machine, is not graded, and never scores 0."""

import pytest

from tests.support.lessons import COURSE
from tests.support.submissions import build_notebook, grade_path, write_directory

pytestmark = pytest.mark.slow

IMPORTS = "import os\nimport numpy as np\nimport pandas as pd\nfrom lab_utils_multi import load_csv"
ANSWER_SOURCE = 'older = houses[houses["age"] > 50]\nolder_house_price = older["price"].mean() * 1000'
MSE_SOURCE = "def compute_mse(y, y_pred):\n    return np.mean((y_pred - y) ** 2)"
FAILING_READS = {
    "posix": 'houses = pd.read_csv("/Users/me/course/data/houses.csv")',
    "windows": r'houses = pd.read_csv(r"C:\Users\me\course\data\houses.csv")',
    "backslash": r'houses = pd.read_csv(r"data\houses.csv")',
    "home": 'houses = pd.read_csv("~/course/data/houses.csv")',
    "capitals": 'houses = pd.read_csv("Data/Houses.csv")',
    "long": f'path = "/{"directory/" * 30}houses.csv"\nhouses = pd.read_csv(path)',
    "chdir": 'os.chdir("/Users/me/course/data")\nhouses = pd.read_csv("houses.csv")',
    "numpy": 'rows = np.loadtxt("/content/houses.csv", delimiter=",", skiprows=1)\nhouses = pd.DataFrame(rows)',
    "helper": 'X, y = load_csv("/content/houses.csv", "price")\nhouses = X.assign(price=y)',
    "function": 'def read():\n    return pd.read_csv("/content/houses.csv")\nhouses = read()',
    "caught": 'try:\n    houses = pd.read_csv("/content/houses.csv")\nexcept OSError:\n    print("not found")',
    "stale": 'houses = pd.DataFrame({"age": [60], "price": [1]})\nhouses = pd.read_csv("/content/houses.csv")',
}
GRADED_READS = {
    "relative": ('houses = pd.read_csv("data/houses.csv")', "passed"),
    "this machine": (f"houses = pd.read_csv({str(COURSE.data_directory / 'houses.csv')!r})", "passed"),
    "wrong rows": ('houses = pd.read_csv("data/houses.csv")[:20]', "wrong"),
    "wrong column": ('houses = load_csv("data/houses.csv", "cost")', "broken"),
    "unrelated": ('pd.read_csv("/content/ames.csv")\nhouses = pd.read_csv("data/houses.csv")[:20]', "wrong"),
}


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    root = tmp_path_factory.mktemp("paths")
    reads = FAILING_READS | {name: read for name, (read, _) in GRADED_READS.items()}
    starter = "older_house_price = None"
    files = {f"{name}.ipynb": build_notebook(IMPORTS, read, ANSWER_SOURCE, MSE_SOURCE) for name, read in reads.items()}
    files["below the starter.ipynb"] = build_notebook(
        IMPORTS, starter, f"{FAILING_READS['posix']}\n{ANSWER_SOURCE}", MSE_SOURCE
    )
    return grade_path(write_directory(root / "class", files), root / "out", "--lessons", "5")


@pytest.mark.parametrize("case", [*FAILING_READS, "below the starter"])
def test_unreadable_data_path_is_not_graded_and_is_flagged(records, case):
    results = records[case]["exercises"]
    assert (results["older_house_price"]["status"], results["older_house_price"]["points"]) == ("not_graded", None)
    assert "older_house_price: it depends on code that names houses.csv" in records[case]["attention"]
    assert results["compute_mse"]["status"] == "passed"


@pytest.mark.parametrize("case", GRADED_READS)
def test_answer_with_readable_data_is_graded(records, case):
    _, expected_status = GRADED_READS[case]
    assert records[case]["exercises"]["older_house_price"]["status"] == expected_status


@pytest.mark.parametrize(
    ("first_statement", "expected_status", "expected_text"),
    [
        ("import mine", "not_graded", "it needs the module mine"),
        ("mine = undefined_name", "broken", "line 1: NameError: name 'undefined_name'"),
        ("mine = [1", "broken", "line 1: '[' was never closed"),
        ("mine = {}['key']", "broken", "line 1: KeyError"),
    ],
)
def test_chain_of_name_errors_reports_first_cause(tmp_path, first_statement, expected_status, expected_text):
    source = f"{first_statement}\nhouses = mine.read()\n{ANSWER_SOURCE}"
    directory = write_directory(tmp_path / "class", {"a.ipynb": build_notebook(IMPORTS, source, MSE_SOURCE)})
    result = grade_path(directory, tmp_path / "out", "--lessons", "5")["a"]["exercises"]["older_house_price"]
    assert result["status"] == expected_status
    assert expected_text in " ".join(result["message"].split())


@pytest.mark.parametrize(
    ("statements", "expected_status", "expected_text"),
    [
        ('houses = houses[houses["Age"] > 50]', "broken", "line 1: KeyError: 'Age'"),
        ("import mine\nhouses = mine.select(houses)", "not_graded", "it needs the module mine"),
    ],
)
def test_error_above_stale_value_is_reported(tmp_path, statements, expected_status, expected_text):
    answer_source = f'{statements}\nolder_house_price = houses["price"].mean() * 1000'
    notebook = build_notebook(IMPORTS, GRADED_READS["relative"][0], answer_source, MSE_SOURCE)
    records = grade_path(write_directory(tmp_path / "class", {"a.ipynb": notebook}), tmp_path / "out", "--lessons", "5")
    result = records["a"]["exercises"]["older_house_price"]
    assert result["status"] == expected_status
    assert expected_text in " ".join(result["message"].split())

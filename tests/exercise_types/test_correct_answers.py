"""Every correct implementation of an exercise passes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.lessons import RELEASED_EXERCISES, build_answer_source, check_source, edit_solution, get_solution

RESIDUALS = "r = w * x + b - y\n"
DESIGN_MATRIX = "A = np.c_[X, np.ones(len(X))]\n"
SEEDS = st.integers(0, 2**32)

# fmt: off
# (exercise name, function body)
CORRECT_BODIES = [
    ("compute_model_output", "return [w * size + b for size in x]"),
    ("compute_model_output", "return pd.Series(np.polyval([w, b], x))"),
    ("line_through_points", "return np.linalg.solve([[x1, 1], [x2, 1]], [y1, y2])"),
    ("line_through_points", "return np.polyfit([x1, x2], [y1, y2], 1)"),
    ("price_in_dollars", "return w * size_sqft + 1000 * b"),
    ("compute_cost", "return math.fsum((w * a + b - c) ** 2 for a, c in zip(x, y)) / len(x) / 2"),
    ("compute_cost", RESIDUALS + "return np.linalg.norm(r) ** 2 / (2 * r.size)"),
    ("compute_cost", RESIDUALS + "return np.array([r @ r]) / (2 * len(x))"),
    ("compute_cost", RESIDUALS + "return np.float32(np.dot(r, r) / (2 * len(x)))"),
    ("compute_cost", RESIDUALS + "import fractions\nreturn fractions.Fraction(float(r @ r)) / (2 * len(x))"),
    ("compute_cost", RESIDUALS + "import warnings\nwarnings.warn('hm'); print(r); np.log(-1)\nreturn (r ** 2).mean() / 2"),
    ("compute_cost", "return (w*w*(x@x) + 2*w*b*x.sum() - 2*w*(x@y) + len(x)*b*b - 2*b*y.sum() + y@y) / (2*len(x))"),
    ("compute_gradient", "e = y - w * x - b\nreturn [-np.mean(e * x), -np.mean(e)]"),
    ("compute_gradient", RESIDUALS + "return np.c_[x, np.ones(len(x))].T @ r / len(x)"),
    ("compute_gradient", RESIDUALS + "return np.c_[x, np.ones(len(x))].T @ r[:, None] / len(x)"),
    ("take_step", "return np.array([w, b]) - alpha * np.array(gradient_function(x, y, w, b))"),
    ("normal_equation", DESIGN_MATRIX + "t = np.linalg.inv(A.T @ A) @ A.T @ y\nreturn t[:-1], t[-1]"),
    ("normal_equation", DESIGN_MATRIX + "t = np.linalg.pinv(A) @ y\nreturn list(t[:-1]), t[-1:]"),
    ("normal_equation", DESIGN_MATRIX + "t = np.linalg.pinv(A.T @ A) @ A.T @ y\nreturn t[:-1], t[-1]"),
    ("normal_equation", DESIGN_MATRIX + "*w, b = np.linalg.lstsq(A, y, rcond=None)[0]\nreturn w, b"),
    ("normal_equation", DESIGN_MATRIX + "Q, R = np.linalg.qr(A)\nt = np.linalg.solve(R, Q.T @ y)\nreturn t[:-1], t[-1]"),
    ("normal_equation", "C = X - X.mean(0)\nw = np.linalg.solve(C.T @ C, C.T @ y)\nreturn w, np.mean(y - X @ w)"),
    ("fit_and_predict", "return LinearRegression().fit(x[:, None], y).predict([[new] for new in x_new])"),
    ("compute_r2", "return 1 - sum((y - y_pred) ** 2) / sum((y - y.mean()) ** 2)"),
    ("zscore_normalize_features",
     "mu, s = X.mean(0, keepdims=True), X.std(0, keepdims=True)\nreturn (X - mu) / s, mu, s"),
    ("zscore_normalize_features",
     "mu, s = X.mean(0), np.sqrt((X**2).mean(0) - X.mean(0)**2)\nreturn (X-mu) / s, mu, s"),
    ("one_hot", "return labels[:, None] == categories"),
    ("ridge_fit", "C = X - X.mean(0)\nw = np.linalg.solve(C.T @ C + penalty * np.eye(len(C.T)), C.T @ y)\nreturn w, np.mean(y - X @ w)"),
    ("middle_interval", "return np.quantile(estimates, [0.5 - level / 200, 0.5 + level / 200])"),
]
# (exercise name, old text, new text). Each edit adds an epsilon, as for avoiding division by zero.
EPSILON_EDITS = [
    ("line_through_points", "(x2 - x1)", "(x2 - x1 + {})"),
    ("compute_cost", "(2 * m)", "(2 * m + {})"),
    ("compute_gradient", "/ m", "/ (m + {})"),
    ("estimate_slope", "(2 * h)", "(2 * h + {})"),
    ("last_improvement", "/ before", "/ (before + {})"),
    ("normal_equation", "A.T @ A", "A.T @ A + {} * np.eye(A.shape[1])"),
    ("compute_r2", "np.var(y)", "(np.var(y) + {})"),
    ("compute_gradient_multi", "X.shape[0]", "(len(X) + {})"),
    ("zscore_normalize_features", "/ sigma", "/ (sigma + {})"),
    ("zscore_normalize_features", "np.std(X, axis=0)", "np.sqrt(np.var(X, axis=0) + {})"),
    ("predict_scaled", "/ sigma", "/ (sigma + {})"),
    ("unscale_weights", "/ sigma", "/ (sigma + {})"),
    ("ridge_fit", "penalty * D", "penalty * D + {} * np.eye(len(D))"),
]
# fmt: on
CORRECT_ANSWERS = [(name, build_answer_source(name, body)) for name, body in CORRECT_BODIES] + [
    (name, get_solution(name)) for name in RELEASED_EXERCISES
]
CORRECT_ANSWERS += [(name, edit_solution(name, old, new.format("1e-8"))) for name, old, new in EPSILON_EDITS]
CORRECT_ANSWERS += [
    ("compute_cost", edit_solution("compute_cost", "m = ", "x, y = np.float32(x), np.float32(y)\n    m = ")),
    ("compute_gradient", edit_solution("compute_gradient", "m = ", "x, y = np.float32(x), np.float32(y)\n    m = ")),
    ("predict_scaled", edit_solution("predict_scaled", "(X_new - mu)", "(X_new.astype(np.float32) - mu)")),
    ("compute_cost", "compute_cost = lambda xs, ys, k, c, half=0.5: half * np.mean((k * xs + c - ys) ** 2)"),
    (
        "gradient_descent",
        edit_solution("gradient_descent", "w_history.append(w)", "if _ % 10 == 0: w_history.append(w)"),
    ),
    ("gradient_descent", edit_solution("gradient_descent", "w_history.append(w)", "w_history.append([w, b])")),
    ("gradient_descent", edit_solution("gradient_descent", "b, J_history, w", "b, np.array(J_history), w")),
]


@pytest.mark.parametrize(("name", "source"), CORRECT_ANSWERS, ids=[name for name, _ in CORRECT_ANSWERS])
def test_correct_answer_passes_for_every_seed(name, source, sweep):
    verdicts = {check_source(name, source, seed) for seed in [None, *range(300 if sweep else 3)]}
    assert [verdict.status for verdict in verdicts] == ["passed"], verdicts


@pytest.mark.parametrize("epsilon", ["1e-15", "1e-9", "1e-8", "1e-6"])
@pytest.mark.parametrize(("name", "old", "new"), EPSILON_EDITS, ids=[name for name, _, _ in EPSILON_EDITS])
def test_answer_with_small_epsilon_passes(name, old, new, epsilon):
    assert check_source(name, edit_solution(name, old, new.format(epsilon)), seed=1).status == "passed"


@given(
    seed=SEEDS,
    residual=st.sampled_from(["w * x + b - y", "-(y - b - x * w)", "np.polyval([w, b], x) - y", "(b - y) + x * w"]),
    mean=st.sampled_from(
        ["np.mean({})", "sum({}) / len(x)", "sum(t / len(x) for t in {})", "math.fsum({}) * len(x) ** -1"]
    ),
    number=st.sampled_from(["float({})", "np.float64({})", "np.array({})", "np.array([{}])", "np.longdouble({})"]),
    pair=st.sampled_from(["{}, {}", "[{}, {}]", "np.array([{}, {}])"]),
)
def test_equivalent_gradients_pass(seed, residual, mean, number, pair):
    derivatives = (number.format(mean.format(term)) for term in ("r * x", "r"))
    source = build_answer_source("compute_gradient", f"r = {residual}\nreturn {pair.format(*derivatives)}")
    assert check_source("compute_gradient", source, seed).status == "passed"


@given(SEEDS, st.floats(1e-5, 10), st.sampled_from([-1, 1]))
def test_cost_with_wrong_factor_scores_zero(seed, relative_error, sign):
    source = edit_solution("compute_cost", "return total", f"return {1 + sign * relative_error} * total")
    assert check_source("compute_cost", source, seed).score_fraction == 0

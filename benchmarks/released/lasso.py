"""scikit-learn's LASSO solvers: `smoothcheck fuzz lasso benchmarks/released/lasso.py:lasso_lars`."""

from sklearn.linear_model import Lasso, LassoLars


def lasso(X, y, lam):
    """The control, at its default tolerance and cap. It has limits, and no fault is known."""
    return Lasso(alpha=lam / 2, fit_intercept=False).fit(X, y).coef_


def lasso_lars(X, y, lam):
    """Faulty in 1.9.1: it goes wrong when columns tie."""
    return LassoLars(alpha=lam / 2, fit_intercept=False).fit(X, y).coef_

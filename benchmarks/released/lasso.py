"""scikit-learn's `LassoLars`, which goes wrong when columns tie: `smoothcheck fuzz lasso` shows it."""

from sklearn.linear_model import LassoLars


def lasso_lars(X, y, lam):
    return LassoLars(alpha=lam / 2, fit_intercept=False).fit(X, y).coef_

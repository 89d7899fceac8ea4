"""Released LP solvers as variants, each at its default settings, and a textbook simplex method.

A solver is skipped when it gives up, or can't tell infeasible from unbounded.
"""

import warnings

import numpy as np

from smoothcheck import Skip


def _linprog(A, b, c, method):
    from scipy.optimize import linprog

    result = linprog(-c, A, b, bounds=(None, None), method=method)
    if result.status not in (0, 2, 3):
        raise Skip(result.message)
    return {0: result.x, 2: "infeasible", 3: "unbounded"}[result.status]


def scipy_revised_simplex(A, b, c):
    with warnings.catch_warnings(action="ignore"):
        return _linprog(A, b, c, "revised simplex")


def scipy_highs(A, b, c):
    return _linprog(A, b, c, "highs")


def highs(A, b, c):
    import highspy

    (n, d), model = A.shape, highspy.Highs()
    model.silent()
    model.addCols(d, -c, np.full(d, -np.inf), np.full(d, np.inf), 0, [], [], [])
    model.addRows(n, np.full(n, -np.inf), b, n * d, d * np.arange(n), np.tile(np.arange(d), n), A.ravel())
    model.run()
    status = model.modelStatusToString(model.getModelStatus()).lower()
    if status not in ("optimal", "infeasible", "unbounded"):
        raise Skip(status)
    return model.getSolution().col_value if status == "optimal" else status


def glpk(A, b, c):
    """GLPK's primal simplex method, after scaling as `glpsol` does. It counts from 1."""
    import swiglpk as glp

    (n, d), model, options = A.shape, glp.glp_create_prob(), glp.glp_smcp()
    try:
        glp.glp_term_out(glp.GLP_OFF)
        glp.glp_set_obj_dir(model, glp.GLP_MAX)
        glp.glp_add_rows(model, n)
        glp.glp_add_cols(model, d)
        columns, entries = glp.intArray(d + 1), glp.doubleArray(d + 1)
        for j, cost in enumerate(c.tolist(), 1):
            glp.glp_set_col_bnds(model, j, glp.GLP_FR, 0, 0)
            glp.glp_set_obj_coef(model, j, cost)
        for i, (row, side) in enumerate(zip(A.tolist(), b.tolist(), strict=True), 1):
            glp.glp_set_row_bnds(model, i, glp.GLP_UP, 0, side)
            for j, entry in enumerate(row, 1):
                columns[j], entries[j] = j, entry
            glp.glp_set_mat_row(model, i, d, columns, entries)
        glp.glp_scale_prob(model, glp.GLP_SF_AUTO)
        glp.glp_init_smcp(options)
        options.it_lim = 100_000
        failure, status = glp.glp_simplex(model, options), glp.glp_get_status(model)
        if failure or status not in (glp.GLP_OPT, glp.GLP_NOFEAS, glp.GLP_UNBND):
            raise Skip(f"return code {failure}, status {status}")
        if status == glp.GLP_OPT:
            return [glp.glp_get_col_prim(model, j) for j in range(1, d + 1)]
        return "infeasible" if status == glp.GLP_NOFEAS else "unbounded"
    finally:
        glp.glp_delete_prob(model)


def scip(A, b, c):
    from pyscipopt import Model, quicksum

    model = Model()
    model.hideOutput()
    x = [model.addVar(lb=None, obj=-cost) for cost in c.tolist()]
    for row, side in zip(A.tolist(), b.tolist(), strict=True):
        model.addCons(quicksum(a * variable for a, variable in zip(row, x, strict=True)) <= side)
    try:
        model.optimize()
    except Exception as error:  # PySCIPOpt has no narrower class for "error in LP solver".
        raise Skip(str(error)) from None
    if (status := model.getStatus()) not in ("optimal", "infeasible", "unbounded"):
        raise Skip(status)
    return [model.getVal(variable) for variable in x] if status == "optimal" else status


def clarabel(A, b, c):
    """A ray shows only that the program is infeasible or unbounded, so a second solve seeks a point."""
    import clarabel
    from scipy.sparse import csc_matrix

    def run(costs):
        settings, cones = clarabel.DefaultSettings(), [clarabel.NonnegativeConeT(len(b))]
        settings.verbose = False
        no_squares = csc_matrix((len(c), len(c)))
        solution = clarabel.DefaultSolver(no_squares, -costs, csc_matrix(A), b, cones, settings).solve()
        answers = {"Solved": solution.x, "PrimalInfeasible": "infeasible", "DualInfeasible": "unbounded"}
        if (status := str(solution.status)) not in answers:
            raise Skip(status)
        return answers[status]

    answer = run(c)
    return "infeasible" if answer == "unbounded" and run(0 * c) == "infeasible" else answer


def daqp(A, b, c):
    import daqp

    x, _, flag, _ = daqp.solve(None, -c, A, b, np.full(len(b), -1e30), np.zeros(len(b), np.intc))
    if flag not in (1, -1, -3):
        raise Skip(f"exit flag {flag}")
    return {1: x, -1: "infeasible", -3: "unbounded"}[flag]


def textbook_simplex(A, b, c, tol=1e-9):
    """The two-phase tableau method in floats with Bland's rule, on x = u - v."""
    n, d = A.shape
    real, signs = 2 * d + n, np.where(b < 0, -1.0, 1.0)[:, None]
    table = np.hstack([signs * np.hstack([A, -A, np.eye(n)]), np.eye(n)[:, b < 0], signs * b[:, None]])
    basis = np.where(b < 0, real + np.cumsum(b < 0) - 1, 2 * d + np.arange(n))

    def pivot(row, column):
        scaled = table[row] / table[row, column]
        table[:] -= np.outer(table[:, column], scaled)
        table[row], basis[row] = scaled, column

    def maximise(costs):
        """False if unbounded."""
        while len(improving := np.flatnonzero((costs - costs[basis] @ table[:, :-1])[:real] > tol)):
            column = improving[0]
            rows = np.flatnonzero(table[:, column] > tol)
            if not len(rows):
                return False
            ratios = table[rows, -1] / table[rows, column]
            tied = rows[ratios <= ratios.min() + tol]
            pivot(tied[basis[tied].argmin()], column)
        return True

    artificial = np.arange(table.shape[1] - 1) >= real
    maximise(-1.0 * artificial)
    if table[basis >= real, -1].sum() > tol:
        return "infeasible"
    for row in np.flatnonzero(basis >= real):
        pivot(row, np.abs(table[row, :real]).argmax())
    if not maximise(np.concatenate([c, -c, np.zeros(len(artificial) - 2 * d)])):
        return "unbounded"
    values = np.zeros(len(artificial))
    values[basis] = table[:, -1]
    return values[:d] - values[d : 2 * d]

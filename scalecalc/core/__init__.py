"""Numbers only: quantities, laws, the solver, cost, serving and the scenario."""

"""Where tasks run. Each back end has `execute(plan)`, and only moves blocks between tasks."""

"""One catalogue of rules, held against the code, engines and plans of agent orchestrators."""

"""A small asyncio orchestrator. It knows nothing of plangate: `adapter.py` beside it does."""

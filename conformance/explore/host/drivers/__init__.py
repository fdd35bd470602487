"""Makes each call through a storage driver a scheduling point."""

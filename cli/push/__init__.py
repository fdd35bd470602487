"""What the pre-push hook sees of a push."""

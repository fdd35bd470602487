"""What every command shares: findings, the catalogue of rules, and the options."""

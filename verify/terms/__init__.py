"""The words that every room shares: findings, errors, limits and phrases."""

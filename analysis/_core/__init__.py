"""What every puzzle needs: exact input, numbers as text, distributions, limits and progress."""

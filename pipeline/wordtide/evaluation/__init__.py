"""How well the measures agree with people's ratings."""

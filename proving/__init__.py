"""Judges that share no code with Relief. They run the command on data of their own, and compare with exact truth."""

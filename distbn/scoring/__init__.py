"""The scorer that searches use, the scores behind it, and the kernels that count."""

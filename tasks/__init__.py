"""This project's own tasks, and the harnesses that qualify its kernels."""

"""The one place that decides what each client learns."""

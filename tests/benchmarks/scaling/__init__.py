"""The shipped scaling policy beside KEDA, in one simulator, and beside what a real cluster does."""

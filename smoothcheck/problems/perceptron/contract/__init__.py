"""What an `answer` and a generator's `steps` must satisfy, with the `margins` and `bounds` behind that."""

"""Persistent worker processes that survive whatever a variant does.

A *task* is a picklable function of one argument, the pool's *context*. Inside a task, each call of
untrusted code goes through `clock.timed`; if it outlasts its limit, crashes or eats the machine's
memory, the worker dies and the task's result is a `Died`.
"""

"""The tasks. Reading the input settles which one applies, and nothing else asks."""

from clfreport.tasks import binary, multiclass

TASKS = {task.name: task for task in (binary.TASK, multiclass.TASK)}

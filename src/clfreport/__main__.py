from clfreport.cli import run

run()

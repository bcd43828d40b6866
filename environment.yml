# From the top of the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: clfreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip: # conda-forge has no pandas or Arrow for Python 3.15 yet
      - jupyterlab>=4.7.0
      - -e . # clfreport, with the libraries that pyproject.toml requires

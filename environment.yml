# From the top of the checkout: micromamba create -f environment.yml (or conda env create -f environment.yml)
name: clfreport
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - jupyterlab>=4.2
  - ipykernel>=6.29
  - papermill>=2.6
  - nbconvert-core>=7.16
  - nbformat>=5.10
  - numpy>=1.26
  - scipy>=1.13
  - pandas>=2.2.2
  - pyarrow>=17
  - matplotlib-base>=3.9
  - seaborn-base>=0.13.2
  - pip
  - pip:
      - -e . # clfreport, and the few small libraries that it needs besides

# The conda route, in place of bootstrap.py. From this folder:
#   conda env create -f environment.yml && conda activate mapreduce-course
#   mrcourse doctor --fix
# The last command makes Spark start sooner and, on Linux, adds the grading sandbox.
name: mapreduce-course
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.15
  - openjdk=21
  - pip
  - pip:
      - -e .[dev]

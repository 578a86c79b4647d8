site_name: goodfit
site_description: Fit a regression and say how good the fit is.
strict: true
use_directory_urls: false # so that the built site opens from a folder

theme:
  name: readthedocs
  highlightjs: false # it would be loaded from another site
  navigation_depth: 2

nav:
  - Start: index.md
  - Tutorials:
      - tutorials/student.md
      - tutorials/scientist.md
      - tutorials/analyst.md
      - tutorials/engineer.md
      - Equivalents: equivalents.md
  - Data: [files.md, scale.md]
  - Models: [formulas.md, curves.md, estimators.md, errors.md]
  - Results: [statistics.md, inference.md, checks.md, comparing.md, scoring.md, saving.md, figures.md]
  - Interfaces: [api.md, cli.md, page.md]
  - About: [validation.md, performance.md, architecture.md]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight:
      noclasses: true
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

extra_css: [site.css]
hooks: [scripts/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            separate_signature: true
            members_order: source
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false

site_name: Paribus
site_description: Why a model predicts what it does, what would change it, and whether it can be trusted.
site_dir: build/site
strict: true
# The built pages then open from a folder, without a server.
use_directory_urls: false
exclude_docs: "*.py*"
hooks: [docs/hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # the theme's own would come from the network
  features: [content.code.copy, navigation.footer, navigation.sections]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default, primary: white }
    - { media: "(prefers-color-scheme: dark)", scheme: slate, primary: black }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.snippets: { check_paths: true, base_path: [!relative $config_dir] }
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [build/reference] # docs/hooks.py fills it
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false } # it can't see into **options; a test can
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            separate_signature: true
            show_source: false

nav:
  - Overview: index.md
  - Tutorial: tutorial.md
  - How to:
      - models.md
      - tables.md
      - review-file.md
      - python.md
      - dashboard.md
      - decisions.md
      - groups.md
      - whole-model.md
      - reports.md
      - bulk.md
      - serving.md
  - Background:
      - method.md
      - calibration.md
      - tree-walk.md
      - speed.md
      - glossary.md
  - Reference:
      - reference/python.md
      - reference/command-line.md
      - reference/links.md
      - Changelog: changelog.md
  - development.md

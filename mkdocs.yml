site_name: searcher
site_description: Finds the documents most like a given one, and says why they match.
site_dir: build/site
strict: true
use_directory_urls: false  # so that the site also opens from a folder
exclude_docs: |
  hooks.py
  __pycache__/
hooks: [docs/hooks.py]

theme:
  name: readthedocs
  highlightjs: false  # so that the site loads nothing from another

validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

markdown_extensions:
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_source: false

nav:
  - index.md
  - Guides:
      - guides/first-search.md
      - guides/literature-review.md
      - guides/ticket-triage.md
      - guides/office-archive.md
      - guides/related-pages.md
      - guides/web-page.md
      - guides/upkeep.md
      - guides/assistants.md
      - guides/python.md
  - Reference:
      - reference/commands.md
      - reference/output.md
      - reference/python.md
      - reference/http.md
      - reference/formats.md
      - reference/scans.md
      - reference/sources.md
      - reference/finding.md
      - reference/duplicates.md
      - reference/filters.md
      - reference/labels.md
      - reference/classifying.md
      - reference/screening.md
      - reference/tables.md
      - reference/languages.md
      - reference/encoder.md
      - reference/storage.md
      - reference/opensearch.md
      - reference/core.md
      - reference/evaluation.md
  - Internals and benchmarks:
      - internals/architecture.md
      - internals/retrieval.md
      - internals/learned.md
      - internals/learner.md
      - internals/measures.md
      - internals/explanations.md
      - internals/knowledge.md
      - internals/results.md
      - internals/performance.md
      - internals/constants.md

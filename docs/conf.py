import efp

project = "efp"
author = "The efp developers"
release = efp.__version__
extensions = ["sphinx.ext.autodoc", "sphinx.ext.doctest"]
autodoc_member_order = "bysource"
autodoc_typehints = "none"
doctest_global_setup = "import numpy as np\nimport efp"
html_theme = "classic"
html_show_copyright = False

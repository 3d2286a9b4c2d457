"""`heat-absa app`: the analyst's whole job in a browser. Only the page and its server need Gradio."""

"""The pages: a model's report and the playground. Each is one HTML file, filled in from `templates/`."""

"""The jobs: sources in, a result out."""

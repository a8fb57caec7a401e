"""The settings, kernel and extensions that `linreg start` gives JupyterLab."""

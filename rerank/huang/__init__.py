"""The measure of Huang et al. (2012): the features of its Table 1, and its regressors."""

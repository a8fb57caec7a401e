"""Write a course for another tool: handouts, a Gradescope autograder or an nbgrader course."""

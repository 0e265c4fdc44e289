# The policies and Namespaces of the recorded cases are not meant for the examples or for deploy/.
exclude: [/tests/cases]

# @package _global_
# Weka's decision list from partial trees.
learner:
  _target_: knowgen.WekaClassifier
  classifier: rules.PART
  options: []   # as on Weka's command line, such as [-M,1]
  jar: null     # the path of weka.jar, if it is neither on CLASSPATH nor where Debian puts it

grid:
  options: [[-C, 0.1], [-C, 0.25], [-C, 0.5]]

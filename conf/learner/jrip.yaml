# @package _global_
# Weka's RIPPER.
learner:
  _target_: knowgen.WekaClassifier
  classifier: rules.JRip
  options: []   # as on Weka's command line, such as [-N,3]
  jar: null     # the path of weka.jar, if it is neither on CLASSPATH nor where Debian puts it

grid:
  options: [[-N, 1], [-N, 2], [-N, 5]]

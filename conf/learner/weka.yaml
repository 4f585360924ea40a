# @package _global_
# Any of Weka's classifiers.
learner:
  _target_: knowgen.WekaClassifier
  classifier: rules.JRip
  options: []   # as on Weka's command line, such as [-N,3]
  jar: null     # the path of weka.jar, if it is neither on CLASSPATH nor where Debian puts it

package access

type capture interface{}

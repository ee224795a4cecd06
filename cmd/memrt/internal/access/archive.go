package access

type archive interface{}

package access

type tokens interface{}

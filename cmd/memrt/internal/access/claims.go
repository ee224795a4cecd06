package access

type claims interface{}

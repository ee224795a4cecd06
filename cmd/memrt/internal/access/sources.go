package access

type sources interface{}

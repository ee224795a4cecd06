package contracts

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/memrt/memrt/runtime"
)

// checkSubjects holds the plugin to the schemas in a registry, which say what records may hold
// beyond those of a sample. The options' subjects take the place of the topics' own.
func (s *suite) checkSubjects(ctx context.Context, options Options) error {
	subjects, named := slices.Clone(options.Subjects), len(options.Subjects) > 0
	for _, topic := range options.Topics {
		if named {
			break
		}
		own, err := runtime.TopicSubjects(ctx, topic)
		if err != nil {
			return err
		}
		subjects = append(subjects, own...)
	}
	if len(subjects) == 0 {
		s.report.Checks = slices.DeleteFunc(s.report.Checks, func(c Result) bool { return c.Name == checkSubject })
	}
	for _, subject := range subjects {
		subject.FromVersion = max(subject.FromVersion, options.FromVersion)
		fit, err := runtime.CheckSubject(ctx, s.trial.Manifest(), subject)
		switch {
		case !named && errors.Is(err, runtime.ErrNotFound):
			s.report.warn(Finding{Check: checkSubject}, "%s is held only to the records, since %v. Name their subject with --subject.", s.name, err)
		case !named && errors.Is(err, runtime.ErrInvalid):
			s.report.warn(Finding{Check: checkSubject}, "%s is held only to the records, and not to %v.", s.name, err)
		case err != nil:
			return err
		case named && len(fit.Versions) == 0:
			s.report.fail(Finding{Check: checkSubject}, "%s does not read %s, which the subject %s was named for.", s.name, strings.Join(subject.EventTypes, " or "), subject.Name)
		}
		s.reportMisfits(subject.Name, fit)
	}
	return nil
}

func (s *suite) reportMisfits(subject string, fit runtime.SubjectFit) {
	for _, m := range fit.Misfits {
		status, remedy, last := Failed, "", m.Versions[len(m.Versions)-1]
		if m.Doubtful {
			status = Warning
		}
		if last < fit.Versions[len(fit.Versions)-1] {
			remedy = fmt.Sprintf(" If the topic has no such records left, pass --from-version %d.", last+1)
		}
		versions := strings.ReplaceAll(strings.Trim(fmt.Sprint(m.Versions), "[]"), " ", ", ")
		s.report.add(Finding{Check: checkSubject, EventType: m.EventType, Field: m.Field}, status, "%s, version %s: %s%s", subject, versions, m.Message, remedy)
	}
}

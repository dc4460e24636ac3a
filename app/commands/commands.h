#pragma once

#include "app/commands/command.h"

// Each adds the subcommand of its name to `program`, and is defined in the file of that name.
namespace stallview {

void addInfoCommand(Command& program);
void addStallsCommand(Command& program);
void addWhyCommand(Command& program);
void addEventsCommand(Command& program);
void addSqlCommand(Command& program);
void addExportCommand(Command& program);
void addConvertCommand(Command& program);
void addReportCommand(Command& program);
void addCompareCommand(Command& program);
void addSurveyCommand(Command& program);
void addRecordCommand(Command& program);
void addGrapherCommand(Command& program);

} // namespace stallview

#include "verify/workbench.h"

void workbench_write(TempFolder *folder, const char *name, const char *text)
{
    g_autofree char *json = g_strdelimit(g_strdup(text), "'", '"');
    temp_write(folder, name, json);
}

TempFolder *workbench_new(const char *extra)
{
    g_autofree char *text = g_strconcat(
        "{'duration': '1005ms', 'params': {'work': '10ms', 'size': '1k', 'machine': 'base.json'},"
        " 'hosts': {'box': {'kernel': 'linux-2.4.16', 'machine': '$machine'}},"
        " 'processes': {'worker': {'host': 'box', 'program': ["
        "   {'repeat': 'forever', 'do': [{'compute': '$work'}, {'mark': 'job'}]}]}},"
        " 'variants': {'slow': {'work': '20ms'}, 'talk': {'duration': '50ms',"
        "   'connections.pipe': {'type': 'unix', 'client': {'process': 'worker'},"
        "                        'server': {'process': 'echo'}},"
        "   'processes.worker.program.0.do': [{'write': '$size'}, {'read': 1}, {'mark': 'job'}],"
        "   'processes.echo': {'host': 'box', 'program': ["
        "     {'repeat': 'forever', 'do': [{'read': '$size'}, {'write': 1}]}]}}},\n",
        extra, "}", NULL);
    TempFolder *folder = temp_folder_new();
    workbench_write(folder, "bench.json", text);
    workbench_write(folder, "base.json",
                    "{'kind': 'machine', 'title': 'Base', 'sources': {'costs': 'Assumed'},"
                    " 'costs': {'system_call': '10us', 'copy_per_byte': '2ns'}}");
    return folder;
}

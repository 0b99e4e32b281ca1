/* What the kernel drops, or a namespace hides, is noted only under the reports that it affects. */
#include "report/compare/budget.h"
#include "reporting.h"

static void lose(struct run *run, enum loss loss, uint64_t count)
{
    struct event_loss event = {
        {.size = sizeof event, .kind = EVENT_LOSS}, .loss = loss, .count = count};

    run_feed(run, &event.head);
}

static void add_gap(struct run *run, enum gap gap)
{
    struct event_gap event = {{.size = sizeof event, .kind = EVENT_GAP}, .gap = gap};

    run_feed(run, &event.head);
}

static void begin(struct run *run, enum report_kind kind, bool of_machine)
{
    struct report_options options = {.of_machine = of_machine, .has_kernel_functions = true};

    options.chosen[kind] = true;
    run_begin(run, options);
}

static void each_report_of_the_machine_has_its_own_losses(void **state)
{
    static const enum report_kind kinds[] = {REPORT_SUMMARY, REPORT_LATENCY, REPORT_CACHE,
                                             REPORT_FUNCS};

    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        bool is_funcs = kinds[i] == REPORT_FUNCS;
        struct run run;

        begin(&run, kinds[i], true);
        lose(&run, LOSS_RECORDS, 7);
        add_gap(&run, GAP_LOST_RECORDS);
        add_gap(&run, GAP_OTHER_NAMESPACE);
        assert_int_equal(!strstr(run_print(&run, true), "dropped"), is_funcs);
        assert_int_equal(!strstr(run.output.data, "namespace"), kinds[i] != REPORT_SUMMARY);
        lose(&run, LOSS_FUNCTIONS, 9);
        run_print(&run, true);
        assert_printed(&run, is_funcs ? "dropped 9." : "dropped 7.");
        run_end(&run);
    }
}

static void lost_functions_leave_a_traced_programs_calls_whole(void **state)
{
    struct run run;

    begin(&run, REPORT_SUMMARY, false);
    lose(&run, LOSS_FUNCTIONS, 9);
    assert_null(strstr(run_print(&run, true), "dropped"));
    run_end(&run);
}

static void a_budget_does_not_pass_after_lost_functions(void **state)
{
    char name[] = "elapsed";
    struct budget budget = {.name = name, .key = BUDGET_ELAPSED, .limit = 1};
    struct judgement judgement = {0};
    struct run run;

    run_begin(&run, (struct report_options){
                        .chosen[REPORT_BUDGET] = true, .budgets = &budget, .budget_count = 1});
    reports_judge(run.reports, &run.model, &judgement);
    assert_int_equal(judgement.doubts.size, 0);
    lose(&run, LOSS_FUNCTIONS, 9);
    reports_judge(run.reports, &run.model, &judgement);
    assert_non_null(strstr(buffer_text(&judgement.doubts), "dropped"));
    buffer_free(&judgement.doubts);
    run_end(&run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_report_of_the_machine_has_its_own_losses),
        cmocka_unit_test(lost_functions_leave_a_traced_programs_calls_whole),
        cmocka_unit_test(a_budget_does_not_pass_after_lost_functions),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}

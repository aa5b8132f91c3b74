"""Reference classes: Ann cycles and she smokes. Which class says whether she is fit?"""

from streamnars import Reasoner


def fitness(cyclists_survey, smokers_survey):
    nars = Reasoner()
    nars.tell("<ann --> cyclist>", confidence=1)
    nars.tell("<ann --> smoker>", confidence=1)
    nars.tell("<cyclist --> fit>", positive=27, negative=3, evidence=cyclists_survey)
    nars.tell("<smoker --> fit>", positive=2, negative=8, evidence=smokers_survey)
    answer = nars.ask("<ann --> fit>")[0]
    return f"{answer.positive:.0f} for, {answer.negative:.0f} against: f={answer.frequency:.3f}"


print("two surveys, pooled:", fitness("club", "clinic"))
print("one survey, chosen: ", fitness("census", "census"))

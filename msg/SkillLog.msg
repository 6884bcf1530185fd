SkillVersion[] versions  # without their cards
SkillUses[] uses
